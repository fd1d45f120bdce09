format: 1
description: Socket.IO and its adapters
repos:
  - socketio/socket.io
  - socketio/socket.io-adapter
  - socketio/socket.io-cluster-adapter
