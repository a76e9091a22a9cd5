"""What contacts need in any dimension: the cache, their timing, and events."""
