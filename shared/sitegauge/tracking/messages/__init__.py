"""The daily message: what it says, how it is posted, and what has been told already."""
