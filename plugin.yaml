# The source of the krew manifest. krew/manifest.sh fills in the <PLACEHOLDERS>; krew cannot install this file as it is.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: unstick
spec:
  version: v0.1.0
  shortDescription: Explain and release objects stuck in Terminating
  description: |
    Finds out why an object hangs in Terminating: which finalizer, controller,
    node, webhook or dependent holds it, and with what error. Shows the proper
    fix first, then offers to release the object and says what that may leave
    behind. Asks before every change and saves a copy of what it touches.
  platforms:
    - selector:
        matchLabels: {os: linux, arch: amd64}
      uri: "<BASE_URL>/kubectl-unstick-<VERSION>-linux-amd64.tar.gz"
      sha256: "<SHA256>"
      bin: kubectl-unstick
      files:
        - {from: kubectl-unstick, to: .}
        - {from: LICENSE, to: .}
    - selector:
        matchLabels: {os: linux, arch: arm64}
      uri: "<BASE_URL>/kubectl-unstick-<VERSION>-linux-arm64.tar.gz"
      sha256: "<SHA256>"
      bin: kubectl-unstick
      files:
        - {from: kubectl-unstick, to: .}
        - {from: LICENSE, to: .}
    - selector:
        matchLabels: {os: darwin, arch: amd64}
      uri: "<BASE_URL>/kubectl-unstick-<VERSION>-darwin-amd64.tar.gz"
      sha256: "<SHA256>"
      bin: kubectl-unstick
      files:
        - {from: kubectl-unstick, to: .}
        - {from: LICENSE, to: .}
    - selector:
        matchLabels: {os: darwin, arch: arm64}
      uri: "<BASE_URL>/kubectl-unstick-<VERSION>-darwin-arm64.tar.gz"
      sha256: "<SHA256>"
      bin: kubectl-unstick
      files:
        - {from: kubectl-unstick, to: .}
        - {from: LICENSE, to: .}
    - selector:
        matchLabels: {os: windows, arch: amd64}
      uri: "<BASE_URL>/kubectl-unstick-<VERSION>-windows-amd64.tar.gz"
      sha256: "<SHA256>"
      bin: kubectl-unstick.exe
      files:
        - {from: kubectl-unstick.exe, to: .}
        - {from: LICENSE, to: .}
    - selector:
        matchLabels: {os: windows, arch: arm64}
      uri: "<BASE_URL>/kubectl-unstick-<VERSION>-windows-arm64.tar.gz"
      sha256: "<SHA256>"
      bin: kubectl-unstick.exe
      files:
        - {from: kubectl-unstick.exe, to: .}
        - {from: LICENSE, to: .}
