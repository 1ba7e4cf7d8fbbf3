"""The classical methods of the STRIPS family, each with its workings."""
