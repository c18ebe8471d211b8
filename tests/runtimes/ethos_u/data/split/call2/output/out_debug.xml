<?xml version='1.0' encoding='UTF-8'?>
<debug source="output/out">
<table name="perf_debug">
<![CDATA[
"id","ifm_shape_n","ifm_shape_h","ifm_shape_w","ifm_shape_c","ifm2_shape_n","ifm2_shape_h","ifm2_shape_w","ifm2_shape_c","ofm_shape_n","ofm_shape_h","ofm_shape_w","ofm_shape_c","ifm_slice_n","ifm_slice_h","ifm_slice_w","ifm_slice_c","ifm2_slice_n","ifm2_slice_h","ifm2_slice_w","ifm2_slice_c","ofm_slice_n","ofm_slice_h","ofm_slice_w","ofm_slice_c","ifm_offset_n","ifm_offset_h","ifm_offset_w","ifm_offset_c","ifm2_offset_n","ifm2_offset_h","ifm2_offset_w","ifm2_offset_c","ofm_offset_n","ofm_offset_h","ofm_offset_w","ofm_offset_c","ifm_strides_n","ifm_strides_h","ifm_strides_w","ifm_strides_c","ifm2_strides_n","ifm2_strides_h","ifm2_strides_w","ifm2_strides_c","ofm_strides_n","ofm_strides_h","ofm_strides_w","ofm_strides_c","ifm_stripe_n","ifm_stripe_h","ifm_stripe_w","ifm_stripe_c","ifm2_stripe_n","ifm2_stripe_h","ifm2_stripe_w","ifm2_stripe_c","ofm_stripe_n","ofm_stripe_h","ofm_stripe_w","ofm_stripe_c","ifm_memory","ifm2_memory","ofm_memory","ifm_format","ifm2_format","ofm_format","ifm_dtype","ifm2_dtype","ofm_dtype","ifm_pre_buffering","ifm2_pre_buffering","ifm_buffering","ifm2_buffering","transpose_type","reverse_type","time_index","cascade","weight_format","weight_dtype","weight_total_bytes","weight_max_range_bytes","weight_sub_streams","weight_distinct","weight_zero","scales_dtype","scales_total_bytes","scales_max_range_bytes","ofm_depth_slices","weight_pre_buffer","weight_buffering","weight_transfer_cycles","est_op_cycles_without_buffering","est_op_cycles_with_buffering","est_ifm_read_cycles","est_weight_read_cycles","kernel_depth_multiplier","kernel_padding_T","kernel_padding_B","kernel_padding_L","kernel_padding_R","kernel_padding_N","kernel_padding_F","kernel_size_x","kernel_size_y","kernel_size_z","kernel_dilation_x","kernel_dilation_y","kernel_dilation_z","kernel_stride_x","kernel_stride_y","kernel_stride_z","Sram_read_efficiency","Sram_write_efficiency","SramLut_ac","SramLut_read","SramLut_write","SramFeatureMap_ac","SramFeatureMap_read","SramFeatureMap_write","SramWeights_ac","SramWeights_read","SramWeights_write","SramScales_ac","SramScales_read","SramScales_write","shram_read_efficiency","shram_write_efficiency","shramLut_ac","shramLut_read","shramLut_write","shramFeatureMap_ac","shramFeatureMap_read","shramFeatureMap_write","shramWeights_ac","shramWeights_read","shramWeights_write","shramScales_ac","shramScales_read","shramScales_write","OffChipFlash_read_efficiency","OffChipFlash_write_efficiency","OffChipFlashLut_ac","OffChipFlashLut_read","OffChipFlashLut_write","OffChipFlashFeatureMap_ac","OffChipFlashFeatureMap_read","OffChipFlashFeatureMap_write","OffChipFlashWeights_ac","OffChipFlashWeights_read","OffChipFlashWeights_write","OffChipFlashScales_ac","OffChipFlashScales_read","OffChipFlashScales_write"
205,1,3,3,16,0,0,0,0,1,3,3,16,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,3,3,16,0,0,0,0,1,3,3,16,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","None","None",0,0,"","","","","","","","","","","0|16","","","",364,364,50,0,1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","",36,144,144,0,0,0,0,0,0,"1.000000","1.000000",256,0,256,"","","","","","","","","","1.000000","1.000000",256,256,0,"","","","","","","","",""
]]>
</table>
<table name="perf">
<![CDATA[
"id","source_id","optimised_id","operator","name","staging_usage","op_cycles","npu_cycles","mac_count","Sram_ac","shram_ac","OffChipFlash_ac"
205,2,5,"LUT","tosa_table_default",144,684,684,144,36,0,0
]]>
</table>
<table name="perf_debug_main">
<![CDATA[
"id","mac_cycles","ao_cycles","cmd_cycles","traversal","ifm_block_n","ifm_block_h","ifm_block_w","ifm_block_c","ofm_block_n","ofm_block_h","ofm_block_w","ofm_block_c"
205,264,264,66,"DepthFirst",1,3,4,16,1,3,4,16
]]>
</table>
<table name="perf_debug_conn">
<![CDATA[
"id","input_op_id","input_index"
205,"-1",0
"-2",205,0
]]>
</table>
<table name="tensors">
<![CDATA[
"id","data_type","memory","usage","start_time","end_time","start_address","end_address","size","format","name"
198,"Int8","Sram","OpLocal",0,3,"0x0","0x90","0x90","NHWC","tosa_table_default"
197,"Int8","Sram","OpLocal",0,3,"0x0","0x90","0x90","NHWC","quantized_decomposed_quantize_per_tensor_default_7"
]]>
</table>
<table name="cmdstream">
<![CDATA[
"id"
1
]]>
</table>
<table name="queue">
<![CDATA[
"offset","cmdstream_id","optimised_id","scheduled_id"
296,1,5,205
]]>
</table>
<table name="group">
<![CDATA[
"id","group_id"
]]>
</table>
<table name="perf_debug_wd">
<![CDATA[
"id","wd_cycles"
]]>
</table>
<table name="optimised">
<![CDATA[
"id","source_id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
1,2,"Table",1,1,6,4,6
2,1,"Const",1,1,1,1,256
3,1,"Identity",1,1,1,1,256
4,2,"LUT",1,1,6,4,6
5,2,"LUT",1,1,6,4,6
]]>
</table>
<table name="source">
<![CDATA[
"id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d","ext_key"
1,"Const",1,1,1,1,256,0
2,"Table",1,1,6,4,6,1
]]>
</table>
</debug>
