"""The `model` block of a pipeline.config for each detector. All have COCO's 90 classes."""

_LAYERS = """
regularizer { l2_regularizer { weight: 0.00004 } }
initializer { variance_scaling_initializer { factor: 1 } }
"""
_NORMALISED = f"{_LAYERS} activation: RELU_6 batch_norm {{ scale: true decay: 0.9 }}"
_SQUARE = "fixed_shape_resizer {{ height: {0} width: {0} }}".format
_PADDED = (
    "keep_aspect_ratio_resizer {{ min_dimension: {0} max_dimension: {0} "
    "pad_to_max_dimension: true }}"
).format
_UNPADDED = "keep_aspect_ratio_resizer { min_dimension: 240 max_dimension: 400 }"
_FPN_LITE = """type: "ssd_mobilenet_v2_fpn_keras" use_depthwise: true
fpn { min_level: 3 max_level: 7 additional_layer_depth: 128 }"""
_BIFPN = """type: "ssd_efficientnet-b0_bifpn_keras"
bifpn { min_level: 3 max_level: 7 num_iterations: 3 num_filters: 64 }"""


_PLAIN_HEAD = f"""anchor_generator {{ ssd_anchor_generator {{ aspect_ratios: [1, 2, 0.5] }} }}
box_predictor {{ convolutional_box_predictor {{ conv_hyperparams {{ {_LAYERS} }} }} }}"""


def _shared_head(bias: float) -> str:
    return f"""anchor_generator {{ multiscale_anchor_generator {{ min_level: 3 max_level: 7
        anchor_scale: 4 aspect_ratios: [1, 2, 0.5] scales_per_octave: 2 }} }}
    box_predictor {{ weight_shared_convolutional_box_predictor {{ depth: 128 kernel_size: 3
        num_layers_before_predictor: 4 share_prediction_tower: true use_depthwise: true
        class_prediction_bias_init: {bias} conv_hyperparams {{ {_NORMALISED} }} }} }}"""


def _ssd(extractor: str, resizer: str, head: str = _shared_head(0)) -> str:
    return f"""ssd {{
    num_classes: 90 encode_background_as_zeros: true inplace_batchnorm_update: true
    normalize_loss_by_num_matches: true normalize_loc_loss_by_codesize: true
    image_resizer {{ {resizer} }}
    feature_extractor {{ {extractor} override_base_feature_extractor_hyperparams: true
        conv_hyperparams {{ {_NORMALISED} }} }}
    box_coder {{ faster_rcnn_box_coder {{ y_scale: 10 x_scale: 10
        height_scale: 5 width_scale: 5 }} }}
    matcher {{ argmax_matcher {{ force_match_for_each_row: true }} }}
    similarity_calculator {{ iou_similarity {{}} }}
    {head}
    loss {{ localization_loss {{ weighted_smooth_l1 {{}} }}
        classification_loss {{ weighted_sigmoid_focal {{ alpha: 0.25 gamma: 2 }} }} }}
    post_processing {{ score_converter: SIGMOID batch_non_max_suppression {{ score_threshold: 1e-8
        iou_threshold: 0.6 max_detections_per_class: 100 max_total_detections: 100 }} }}
    }}"""


def _faster_rcnn(extractor: str, resizer: str, proposals: int) -> str:
    return f"""faster_rcnn {{
    num_classes: 90 image_resizer {{ {resizer} }} feature_extractor {{ type: "{extractor}" }}
    first_stage_anchor_generator {{ grid_anchor_generator {{ scales: [0.25, 0.5, 1, 2]
        aspect_ratios: [0.5, 1, 2] height_stride: 16 width_stride: 16 }} }}
    first_stage_box_predictor_conv_hyperparams {{ op: CONV {_LAYERS} }}
    first_stage_nms_iou_threshold: 0.7 first_stage_max_proposals: {proposals}
    second_stage_batch_size: {proposals}
    initial_crop_size: 14 maxpool_kernel_size: 2 maxpool_stride: 2
    second_stage_box_predictor {{ mask_rcnn_box_predictor {{ fc_hyperparams {{ op: FC
        regularizer {{ l2_regularizer {{}} }}
        initializer {{ truncated_normal_initializer {{ stddev: 0.05 }} }} }} }} }}
    second_stage_post_processing {{ score_converter: SOFTMAX batch_non_max_suppression {{
        iou_threshold: 0.6 max_detections_per_class: 100 max_total_detections: 300 }} }}
    }}"""


_CENTERNET = f"""center_net {{
    num_classes: 90 image_resizer {{ {_PADDED(256)} }}
    feature_extractor {{ type: "mobilenet_v2_fpn_sep_conv" channel_means: [104, 114, 119]
        channel_stds: [74, 70, 71] bgr_ordering: true }}
    object_detection_task {{ localization_loss {{ l1_localization_loss {{}} }} }}
    object_center_params {{ max_box_predictions: 100 heatmap_bias_init: 0
        classification_loss {{ penalty_reduced_logistic_focal_loss {{ alpha: 2 beta: 4 }} }} }}
    }}"""

CONFIGS = {
    "ssd": _ssd(_FPN_LITE, _SQUARE(320), _shared_head(-4.6)),
    "ssd-encoded": _ssd(_FPN_LITE, _SQUARE(128)),
    "efficientdet": _ssd(_BIFPN, _PADDED(256)),
    "centernet": _CENTERNET,
    "faster-rcnn": _faster_rcnn("faster_rcnn_resnet50_keras", _PADDED(320), 20),
    "faster-rcnn-640": _faster_rcnn("faster_rcnn_resnet50_keras", _PADDED(640), 300),
    "tf1-ssd": _ssd('type: "ssd_inception_v2"', _SQUARE(300), head=_PLAIN_HEAD),
    "tf1-faster-rcnn": _faster_rcnn("faster_rcnn_inception_v2", _UNPADDED, 20),
}
