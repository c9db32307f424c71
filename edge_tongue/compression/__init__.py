"""Makes a smaller, faster student of a trained model."""
