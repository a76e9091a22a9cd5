"""The classes from which a scene is written. Their objects are rewound with the scene that holds them."""
