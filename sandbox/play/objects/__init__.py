"""Saving ordinary Python objects and restoring them in place, which is how a scene's attributes are rewound."""
