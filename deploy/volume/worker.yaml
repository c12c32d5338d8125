- op: add
  path: /spec/workerGroupSpecs/0/template/spec/volumes/-
  value: {name: corpus, persistentVolumeClaim: {claimName: fuzzygrid-corpus}}
- op: add
  path: /spec/workerGroupSpecs/0/template/spec/volumes/-
  value: {name: data, persistentVolumeClaim: {claimName: fuzzygrid-data}}
- op: add
  path: /spec/workerGroupSpecs/0/template/spec/containers/0/volumeMounts/-
  value: {name: corpus, mountPath: /corpus, readOnly: true}
- op: add
  path: /spec/workerGroupSpecs/0/template/spec/containers/0/volumeMounts/-
  value: {name: data, mountPath: /data}
