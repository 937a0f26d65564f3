"""What Handrail knows of a project's code: symbols, references and ranking."""
