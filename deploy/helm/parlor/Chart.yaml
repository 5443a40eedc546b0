apiVersion: v2
name: parlor
description: A gRPC server for turn-based board games
type: application
version: 0.2.0
appVersion: 0.2.0
# gRPC probes are stable from 1.27.
kubeVersion: ">=1.27.0-0"
keywords: [board-games, game-server, grpc]
