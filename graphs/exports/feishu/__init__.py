"""A report as a Feishu or Lark document, made by importing its Markdown."""
