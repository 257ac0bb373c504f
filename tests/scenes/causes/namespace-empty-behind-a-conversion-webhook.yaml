# The watch cache of a type cannot start while an object of any namespace fails to convert.
objects:
  - is: Namespace shop
    deleted: 20m
    status:
      conditions:
        - type: NamespaceDeletionContentFailure
          status: "True"
          message: 'Failed to delete all resource types, 1 remaining: storage is (re)initializing: failed to list acme.example/v2, Kind=Order: conversion webhook for acme.example/v1, Kind=Order failed: service "convert" not found'
expect:
  ns shop: stuck; finalize-namespace shop []
says: [conversion webhook for]
never: [kube-controller-manager]
