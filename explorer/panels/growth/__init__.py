"""The Growth tab."""
