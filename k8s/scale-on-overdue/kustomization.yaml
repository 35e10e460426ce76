# An example: workers also scale on overdue work. It needs an adapter for external metrics: see docs/guides/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../with-servers]
patches:
  - target: { kind: HorizontalPodAutoscaler, name: belfry-worker }
    patch: |
      # Tasks that a limit or a pause holds are left out, because more workers would not start them.
      - op: add
        path: /spec/metrics/-
        value:
          type: External
          external:
            metric:
              name: belfry_overdue_tasks
              selector:
                matchLabels: { waiting_on: none }
            target: { type: AverageValue, averageValue: "20000" }
