# Every point of every figure of both papers, on a CPU: narrow networks, smaller crops, and fewer test images.
# Counts of images are of both classes together.

trainings: {observers: 2, restorers: 2}

tasks:
  rayleigh: {crop: 32, twins: true, validation_images: 8000, test_images: 20000, fidelity_images: 1000, stored_training_images: 0}
  calcification: {crop: 80, twins: true, validation_images: 1000, test_images: 6000, fidelity_images: 1000, stored_training_images: 100000}
  ct_phantom: {background: {size: 64}, twins: true, validation_images: 4000, test_images: 2000, fidelity_images: 100, stored_training_images: 0}
  mri_lumpy: {twins: true, validation_images: 4000, test_images: 4000, fidelity_images: 100, stored_training_images: 0}
  lumpy: {crop: 48, twins: true, validation_images: 4000, test_images: 5500, fidelity_images: 250, stored_training_images: 0}
  search_noise:
    background: {height: 192, width: 192}
    margin: 24
    template_size: 128
    training_images: 2000
    validation_images: 1500
    test_images: 8000
    fidelity_images: 250
  search_breast:
    background: {height: 576, width: 256, pixel: 0.35, voxel: 0.45, slices: 8}
    margin: 12
    template_size: 96
    training_images: 192
    validation_images: 192
    test_images: 768
    fidelity_images: 16

restorers:
  srcnn:
    filters: 16
    training: &restorer_training
      images: 2500
      validation_images: 250
      patch: 24
      batch: 20
      steps: 1500
      learning_rate: 0.003
      cosine_decay: true
      validate_every: 500
      patience: 3
  srgan:
    blocks: 1
    filters: 16
    training:
      <<: *restorer_training
      steps: 800
      adversarial: {steps: 600, learning_rate: 0.001, filters: 8}
  unet:
    filters: 16
    training: {<<: *restorer_training, patch: 32, batch: 16, steps: 1000, learning_rate: 0.002, validate_every: 250}

linear_training: {images: 30000, mean_difference: twins, twins: 1000, validation_images: 4000}

observers:
  rho: {largest_lambda: 1.0e-2}
  resnet:
    blocks: [2]
    filters: 16
    stride: 2
    training:
      images: 40000
      validation_images: 4000
      batch: 50
      steps: 800
      learning_rate: 0.003
      cosine_decay: true
      validate_every: 100
      patience: 8

search_observers:
  convnet:
    most_images: 3000
    training:
      images: 20000
      validation_images: 200
      patch: 96
      gains: [1, 1.5]
      batch: 12
      steps: 800
      learning_rate: 0.01
      cosine_decay: true
      validate_every: 200
      patience: 5
  mask_rcnn:
    regions: 32
    most_images: 400
    training:
      images: 2000
      validation_images: 20
      patch: 96
      gains: [1, 4]
      batch: 4
      stages: [{layers: heads, steps: 50, learning_rate: 0.001}, {layers: all, steps: 450, learning_rate: 0.0002}]
      optimiser: adam
      cosine_decay: true
      validate_every: 50
      patience: 4

designs:
  signal_length:
    images: [hr, lr, srcnn, srgan]
    observers: [rho, cho, resnet]
    vary: {signal_length: [5, 6, 7, 8, 9]}
  network_depth:
    vary: {layers: [2, 3, 4, 5, 6, 7, 8]}
  observer_capacity:
    images: [hr, lr, srcnn]
    vary: {blocks: [2, 4, 6, 8], training_images: [5000, 10000, 20000, 50000, 100000]}
    cross_at: {blocks: 2, training_images: 50000}
    settings:
      restorers: {srcnn: {filters: 8}}
      observers:
        resnet:
          filters: 8
          stride: 4
          training: {validation_images: 1000, batch: 50, steps: 2000, learning_rate: 0.005, validate_every: 250}
  task_aware:
    vary: {detection_weight: [0, 0.1, 1, 10]}
    settings:
      tasks: {rayleigh: {test_images: 8000}}
      observers: {resnet: {training: {images: 20000, steps: 400}}}
      restorers:
        srcnn:
          detection: {images: 30000, validation_images: 1000, steps: 160, learning_rate: 0.001, validate_every: 40, patience: 3}
  distribution_shift:
    settings:
      tasks: {rayleigh: {validation_images: 4000, test_images: 8000}}
      linear_training: {images: 10000}
  ct_dose:
    vary: {insert: [3, 5, 7, 10], dose: [12.5, 25, 50, 100]}
  mri_acceleration:
    vary: {acceleration: [1, 1.25, 1.5, 2, 3, 4, 6]}
  ideal_observer:
    settings:
      observers:
        resnet:
          training: {images: 150000, steps: 3000, learning_rate: 0.005, validate_every: 750}
  search_noise:
    observers: [ideal, ideal_max, cho, npwe, convnet]
  search_breast:
    observers: [cho, convnet]
  search_restored:
    settings:
      tasks: {search_noise: {background: {height: 128, width: 128}, validation_images: 600, test_images: 2000}}
      search_observers: {convnet: {most_images: 600, training: {patch: 64, steps: 400}}}

jobs: {threads: 1, memory_mb: 2000, minutes: 60, per_gpu: 2, shard_images: 10000, stored_training_backgrounds: 200000}
