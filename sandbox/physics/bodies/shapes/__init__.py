"""How the tables hold a body's shapes, and the mass properties that follow from those shapes."""
