"""The public joint classes, their options, and the functions that create joints. The core solves the joints."""
