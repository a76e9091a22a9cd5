"""Ready-made parts of games: characters, text levels, grabbing and cutting."""
