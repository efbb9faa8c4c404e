# Every size and schedule that the paper prints. The others are our choices, marked "ours".
# Counts of images are of both classes together.

trainings: {observers: 1, restorers: 1}

tasks:
  rayleigh: {crop: 64, twins: false, validation_images: 8000, test_images: 40000, fidelity_images: 40000, stored_training_images: 0}
  calcification: {crop: 128, twins: false, validation_images: 4000, test_images: 40000, fidelity_images: 40000, stored_training_images: 0}
  ct_phantom: {background: {size: 128}, twins: true, validation_images: 8000, test_images: 20000, fidelity_images: 1000, stored_training_images: 0}
  mri_lumpy: {twins: true, validation_images: 8000, test_images: 20000, fidelity_images: 1000, stored_training_images: 0}
  lumpy: {crop: 64, twins: true, validation_images: 8000, test_images: 40000, fidelity_images: 1000, stored_training_images: 0}
  search_noise:
    background: {height: 820, width: 1024}
    margin: 32
    template_size: 256
    training_images: 1000
    validation_images: 2000
    test_images: 10000 # the paper has 200, too few for an efficiency
    fidelity_images: 200
  search_breast:
    background: {height: 2048, width: 1792, pixel: 0.14, voxel: 0.2, slices: 2}
    margin: 32
    template_size: 256
    training_images: 468
    validation_images: 52
    test_images: 52
    fidelity_images: 52

restorers:
  srcnn:
    filters: 32
    training: &restorer_training
      images: 5000
      validation_images: 625
      patch: null
      batch: 50 # ours, as is the rest of this schedule
      steps: 20000
      learning_rate: 0.001
      cosine_decay: true
      validate_every: 500
      patience: 20
  srgan:
    blocks: 16 # Ledig et al.'s, as are the filters
    filters: 64
    training:
      <<: *restorer_training
      images: 20000
      validation_images: 2000
      batch: 25
      steps: 10000
      learning_rate: 0.0005
      adversarial: {steps: 5000, learning_rate: 0.0001, filters: 64}
  unet: # ours
    levels: 3
    filters: 32
    training: {<<: *restorer_training, images: 20000, patch: 64}

linear_training: {images: 1000000, mean_difference: independent, twins: 10000, validation_images: 4000}

observers:
  rho: {largest_lambda: 1.0e-4}
  resnet:
    blocks: [2, 4, 6, 8] # ours
    filters: 32 # ours
    stride: 2 # ours
    training:
      images: 100000
      validation_images: 8000
      learning_rate: 1.0e-6
      cosine_decay: false
      batch: 125 # ours, as is the rest of this schedule
      steps: 16000
      validate_every: 800
      patience: 4

search_observers:
  convnet:
    training:
      images: 10000
      validation_images: 400
      patch: 160
      gains: [1, 1.5]
      batch: 125
      steps: 5000
      learning_rate: 0.01
      cosine_decay: true
      validate_every: 250
      patience: 5
  mask_rcnn:
    regions: 512
    most_images: 10000
    training:
      images: 1000
      validation_images: 200
      patch: null
      gains: [1, 1]
      batch: 2
      stages: [{layers: heads, steps: 20000, learning_rate: 0.001}, {layers: all, steps: 40000, learning_rate: 0.001}, {layers: all, steps: 20000, learning_rate: 0.0001}] # 40, 80 and 40 epochs
      optimiser: sgd
      cosine_decay: false
      validate_every: 500
      patience: 80

designs:
  signal_length:
    images: [hr, lr, srcnn, srgan]
    observers: [rho, cho, resnet]
    vary: {signal_length: [5, 6, 7, 8, 9]}
  network_depth:
    vary: {layers: [2, 3, 4, 5, 6, 7, 8]}
    settings:
      restorers:
        srcnn:
          training: {images: 15000, validation_images: 3000}
  observer_capacity:
    images: [hr, lr, srcnn]
    vary: {blocks: [2, 4, 6, 8], training_images: [5000, 10000, 20000, 50000, 100000]}
    settings:
      restorers:
        srcnn:
          training:
            images: 40000
            validation_images: 4000
            learning_rate: 5.0e-5
            cosine_decay: false
            steps: 800000 # 1,000 epochs
            validate_every: 800
            patience: 1000 # so all of them are run
      observers:
        resnet:
          training: # ours
            {validation_images: 4000, steps: 12000, learning_rate: 0.002, cosine_decay: true, validate_every: 400, patience: 12}
  task_aware:
    vary: {detection_weight: [0, 0.01, 0.03, 0.1, 0.3, 1, 10]}
    settings:
      restorers:
        srcnn:
          detection: {images: 200000, validation_images: 8000, steps: 5000, learning_rate: 0.001, validate_every: 250, patience: 5}
  ct_dose:
    vary: {insert: [3, 5, 7, 10], dose: [10, 25, 40, 55, 70, 100]}
  mri_acceleration:
    vary: {acceleration: [1, 1.5, 2, 3, 4, 6, 8]}
  ideal_observer:
    settings: # ours
      linear_training: {mean_difference: twins}
      observers:
        resnet:
          blocks: [4]
          training: {images: 4000000, steps: 32000, learning_rate: 0.003, cosine_decay: true, validate_every: 4000}
  search_noise:
    observers: [ideal, ideal_max, cho, npwe, convnet, mask_rcnn]
  search_breast:
    observers: [cho, convnet, mask_rcnn]
    settings:
      search_observers:
        mask_rcnn:
          training:
            images: 468
            validation_images: 52
            stages: [{layers: heads, steps: 4680, learning_rate: 0.001}, {layers: all, steps: 4680, learning_rate: 0.001}] # 20 epochs each
            validate_every: 234

jobs: {threads: 4, memory_mb: 16000, minutes: 360, per_gpu: 1, shard_images: 10000, stored_training_backgrounds: 0}
