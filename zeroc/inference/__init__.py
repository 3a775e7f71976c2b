"""Scenes, matching, and the jobs that read them: detect, classify and acquire."""
