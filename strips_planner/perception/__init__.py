"""From detections to facts, and from many sources to one world state."""
