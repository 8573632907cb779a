"""Part I (Wolfe and Zhang 2010): do criteria interact, and does that differ by person?"""
