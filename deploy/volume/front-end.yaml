- op: add
  path: /spec/template/spec/volumes/-
  value: {name: data, persistentVolumeClaim: {claimName: fuzzygrid-data}}
- op: add
  path: /spec/template/spec/containers/0/volumeMounts/-
  value: {name: data, mountPath: /data}
- op: add
  path: /spec/template/spec/volumes/-
  value: {name: corpus, persistentVolumeClaim: {claimName: fuzzygrid-corpus}}
- op: add
  path: /spec/template/spec/containers/0/volumeMounts/-
  value: {name: corpus, mountPath: /corpus, readOnly: true}
# fsGroup does not apply to most shared volumes, so a new one belongs to root. Where root may not
# change that, as under NFS's root_squash, the server names the folder if it cannot write there.
- op: add
  path: /spec/template/spec/initContainers/-
  value:
    name: own-data
    image: fuzzygrid
    command: [sh, -c, 'chown 10001:10001 "$0" || true', /data]
    securityContext:
      runAsNonRoot: false
      runAsUser: 0
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL], add: [CHOWN]}
    volumeMounts:
      - {name: data, mountPath: /data}
