"""The answers that the client puts together, and ways to sum them up."""
