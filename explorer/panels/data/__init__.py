"""The Data tab: a summary of the selected network, and the upload of a user's file."""
