"""Shapes in space: meshes, point clouds and voxels, read as bars and plates."""
