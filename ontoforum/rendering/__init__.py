"""Renderers for forums that scripts build: Splash and Chromium."""
