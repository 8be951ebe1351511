"""A site's stored days, and what follows from them: changes, latest states and views."""
