"""The grammar: from English questions to programs."""
