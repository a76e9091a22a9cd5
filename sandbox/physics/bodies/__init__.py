"""The handles of bodies, their options, and how bodies are added, removed and broken."""
