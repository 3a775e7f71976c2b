"""Teaching a trained model one more word from a few examples."""
