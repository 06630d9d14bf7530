"""Show stored text in Chinese.

Causes, reasons, locators and events' summaries are stored in English, whoever caused them, because programs
read them and hashes cover them. They are translated only for display.
"""
