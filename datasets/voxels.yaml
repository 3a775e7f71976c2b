# The same as 56 x 56 x 56 voxels. See README.md.
generator: meshes
form: voxels
