"""Infrastructure that both sciences use: compilation, seeding, parallelism and validation."""
