"""Generators of meshes, clouds and voxels, and of drawings of them. No model trains on a whole figure."""
