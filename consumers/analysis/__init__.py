"""Where errors come from: their classes, and scores by kind of mention."""
