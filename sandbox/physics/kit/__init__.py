"""Ready-made parts for games: a character controller, tile maps, grabbing and cutting."""
