"""The main row's sections, in the sidebar and on the Teamwork page."""
