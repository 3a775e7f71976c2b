"""What opens, resumes and teaches stored models of format 1. It is frozen, and no new model uses it."""
