# Add this to plugins.yaml in k9s' configuration folder, which `k9s info` names.
plugins:
  unstick:
    shortCut: Shift-U
    description: Unstick
    scopes: [all]
    command: bash
    background: false
    args:
      - -c
      # The values are passed as arguments, so that no name is read as shell code.
      - 'kubectl unstick "$1${2:+.$2}/$3" -n "$4" --context "$5" ${6:+--kubeconfig "$6"}; read -rsn1 -p "Press a key to return to k9s."'
      - unstick
      - $RESOURCE_NAME
      - $RESOURCE_GROUP
      - $NAME
      - $NAMESPACE
      - $CONTEXT
      - $KUBECONFIG
