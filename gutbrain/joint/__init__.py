"""The default model: one encoder pass feeds a span classifier and a pair classifier."""
