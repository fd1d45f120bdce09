format: 1
description: Flask, Quart and Werkzeug
repos:
  - pallets/flask
  - pallets/quart
  - pallets/werkzeug
