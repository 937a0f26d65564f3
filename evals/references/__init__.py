"""References, measured against jedi and TypeScript's own language service."""
