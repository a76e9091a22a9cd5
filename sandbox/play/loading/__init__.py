"""Finding scenes, running their files, and noting what each load has read and called."""
