"""Questions, programs, and the soft logic that answers them from a scene's scores."""
