# Add this to plugins.yaml in k9s' configuration folder, which `k9s info` names.
plugins:
  unstick:
    shortCut: Shift-U
    description: Unstick
    scopes: [all]
    # It can write, so k9s turns it off in read-only mode.
    dangerous: true
    command: bash
    background: false
    args:
      - -c
      # The values are passed as arguments, so that no name is read as shell code. The last can be a list of files.
      - 'KUBECONFIG="$6" kubectl unstick "$1${2:+.$2}/$3" -n "$4" --context "$5"; read -rsn1 -p "Press a key to return to k9s."'
      - unstick
      - $RESOURCE_NAME
      - $RESOURCE_GROUP
      - $NAME
      - $NAMESPACE
      - $CONTEXT
      - $KUBECONFIG
