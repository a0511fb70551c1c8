"""Finding sessions by their titles, their cards and what was said in them."""
