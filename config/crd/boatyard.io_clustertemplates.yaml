---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clustertemplates.boatyard.io
spec:
  group: boatyard.io
  names:
    categories:
    - boatyard
    kind: ClusterTemplate
    listKind: ClusterTemplateList
    plural: clustertemplates
    shortNames:
    - template
    - templates
    singular: clustertemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.minNodes
      name: Min nodes
      type: integer
    - jsonPath: .spec.maxNodes
      name: Max nodes
      type: integer
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .spec.description
      name: Description
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: ClusterTemplate is a kind of cluster. Its name is the id that
          a Cluster's spec.template holds.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec describes the kind of cluster.
            properties:
              controlPlanes:
                description: |-
                  ControlPlanes lists the numbers of control-plane hosts that a new cluster may have.
                  Without it, any number is allowed.
                items:
                  format: int32
                  type: integer
                type: array
                x-kubernetes-list-type: set
              description:
                description: Description says in a line what the template is for.
                type: string
              details:
                description: Details is the longer description, as plain text.
                type: string
              displayName:
                description: DisplayName is the name for people.
                type: string
              logo:
                description: Logo is a picture, as a data URI.
                type: string
              maxNodes:
                description: MaxNodes is the most hosts that a cluster may have. Without
                  it there is no limit.
                format: int32
                minimum: 1
                type: integer
              minNodes:
                description: MinNodes is the fewest hosts that a cluster may have.
                format: int32
                minimum: 1
                type: integer
              parameters:
                description: Parameters are the settings that a Cluster may give in
                  spec.parameters.
                items:
                  description: |-
                    Parameter declares a setting. Its value reaches the component as the flag of the same
                    name, except for the few names that Boatyard itself acts on.
                  properties:
                    component:
                      description: Component is the program that the setting is for.
                      enum:
                      - kube-apiserver
                      - kube-controller-manager
                      - kube-scheduler
                      - etcd
                      - kubelet
                      - kube-proxy
                      - flannel
                      type: string
                    default:
                      description: Default is the value when a Cluster gives none.
                        Without it the component keeps its own.
                      type: string
                    description:
                      description: Description says what the setting does.
                      type: string
                    maximum:
                      description: Maximum is the highest value of an integer or a
                        duration.
                      type: string
                    minimum:
                      description: Minimum is the lowest value of an integer or a
                        duration.
                      type: string
                    name:
                      description: Name is the key in a Cluster's spec.parameters.
                      type: string
                    type:
                      description: Type says how the value is read.
                      enum:
                      - string
                      - integer
                      - boolean
                      - duration
                      - cidr
                      - enum
                      type: string
                    values:
                      description: Values are the choices of an enum.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: set
                  required:
                  - component
                  - name
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              topology:
                description: |-
                  Topology is the smallest cluster of this kind. It gives the default roles: a pool
                  without roles takes those of the group in the same position, or is a pool of workers.
                items:
                  description: NodeGroup is a number of hosts with the same roles.
                  properties:
                    count:
                      description: Count is the number of hosts to start with.
                      format: int32
                      minimum: 0
                      type: integer
                    name:
                      description: Name is the default name of the group's pool.
                      type: string
                    roles:
                      description: Roles are the jobs of each host.
                      items:
                        description: Role is a job that a host does in a cluster.
                        enum:
                        - control-plane
                        - etcd
                        - worker
                        type: string
                      type: array
                      x-kubernetes-list-type: set
                  required:
                  - count
                  - name
                  - roles
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            required:
            - minNodes
            - topology
            type: object
          status:
            description: Status says whether the template can be used.
            properties:
              conditions:
                description: Conditions has one entry for each step of the controller,
                  in the order that they run.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              phase:
                description: Phase sums up the conditions in one word.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
