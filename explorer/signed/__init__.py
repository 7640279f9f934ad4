"""Signed networks: are friends and enemies arranged in balanced patterns?"""
