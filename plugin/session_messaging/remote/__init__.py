"""Optional rows that reach sessions on other machines."""
