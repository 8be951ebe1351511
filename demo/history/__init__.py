"""`make demo` serves small websites on loopback that change from day to day, and the dashboard on their history."""
