# A nightly run in one pod. The volume claim `wells` holds lithodask.yaml, the inputs and the store.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: lithodask
spec:
  schedule: "30 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # Each try resumes, and together they outlast the lock of a pod that was killed.
      backoffLimit: 6
      podFailurePolicy:
        rules:
          - action: FailJob # a bad config, or files left out: another try would end the same
            onExitCodes: {operator: In, values: [2, 3]}
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext: {runAsNonRoot: true, fsGroup: 1000}
          containers:
            - name: lithodask
              image: registry.example/lithodask:0.5.0
              args: [lithodask, run, /work/lithodask.yaml]
              resources:
                limits: {cpu: "8", memory: 16Gi}
              volumeMounts: [{name: wells, mountPath: /work}]
          volumes: [{name: wells, persistentVolumeClaim: {claimName: wells}}]
