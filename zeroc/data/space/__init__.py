"""Whole figures in space, as meshes, clouds and voxels, and drawings of them. No model trains on them."""
