<?xml version='1.0' encoding='UTF-8'?>
<debug source="output/out">
<table name="perf_debug">
<![CDATA[
"id","ifm_shape_n","ifm_shape_h","ifm_shape_w","ifm_shape_c","ifm2_shape_n","ifm2_shape_h","ifm2_shape_w","ifm2_shape_c","ofm_shape_n","ofm_shape_h","ofm_shape_w","ofm_shape_c","ifm_slice_n","ifm_slice_h","ifm_slice_w","ifm_slice_c","ifm2_slice_n","ifm2_slice_h","ifm2_slice_w","ifm2_slice_c","ofm_slice_n","ofm_slice_h","ofm_slice_w","ofm_slice_c","ifm_offset_n","ifm_offset_h","ifm_offset_w","ifm_offset_c","ifm2_offset_n","ifm2_offset_h","ifm2_offset_w","ifm2_offset_c","ofm_offset_n","ofm_offset_h","ofm_offset_w","ofm_offset_c","ifm_strides_n","ifm_strides_h","ifm_strides_w","ifm_strides_c","ifm2_strides_n","ifm2_strides_h","ifm2_strides_w","ifm2_strides_c","ofm_strides_n","ofm_strides_h","ofm_strides_w","ofm_strides_c","ifm_stripe_n","ifm_stripe_h","ifm_stripe_w","ifm_stripe_c","ifm2_stripe_n","ifm2_stripe_h","ifm2_stripe_w","ifm2_stripe_c","ofm_stripe_n","ofm_stripe_h","ofm_stripe_w","ofm_stripe_c","ifm_memory","ifm2_memory","ofm_memory","ifm_format","ifm2_format","ofm_format","ifm_dtype","ifm2_dtype","ofm_dtype","ifm_pre_buffering","ifm2_pre_buffering","ifm_buffering","ifm2_buffering","transpose_type","reverse_type","time_index","cascade","weight_format","weight_dtype","weight_total_bytes","weight_max_range_bytes","weight_sub_streams","weight_distinct","weight_zero","scales_dtype","scales_total_bytes","scales_max_range_bytes","ofm_depth_slices","weight_pre_buffer","weight_buffering","weight_transfer_cycles","est_op_cycles_without_buffering","est_op_cycles_with_buffering","est_ifm_read_cycles","est_weight_read_cycles","kernel_depth_multiplier","kernel_padding_T","kernel_padding_B","kernel_padding_L","kernel_padding_R","kernel_padding_N","kernel_padding_F","kernel_size_x","kernel_size_y","kernel_size_z","kernel_dilation_x","kernel_dilation_y","kernel_dilation_z","kernel_stride_x","kernel_stride_y","kernel_stride_z","shram_read_efficiency","shram_write_efficiency","shramLut_ac","shramLut_read","shramLut_write","shramFeatureMap_ac","shramFeatureMap_read","shramFeatureMap_write","shramWeights_ac","shramWeights_read","shramWeights_write","shramScales_ac","shramScales_read","shramScales_write","Sram_read_efficiency","Sram_write_efficiency","SramLut_ac","SramLut_read","SramLut_write","SramFeatureMap_ac","SramFeatureMap_read","SramFeatureMap_write","SramWeights_ac","SramWeights_read","SramWeights_write","SramScales_ac","SramScales_read","SramScales_write","OffChipFlash_read_efficiency","OffChipFlash_write_efficiency","OffChipFlashLut_ac","OffChipFlashLut_read","OffChipFlashLut_write","OffChipFlashFeatureMap_ac","OffChipFlashFeatureMap_read","OffChipFlashFeatureMap_write","OffChipFlashWeights_ac","OffChipFlashWeights_read","OffChipFlashWeights_write","OffChipFlashScales_ac","OffChipFlashScales_read","OffChipFlashScales_write"
48,1,3,8,8,0,0,0,0,1,8,3,8,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,3,8,8,0,0,0,0,1,8,3,8,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","NWHC","None",0,0,"","","","","","","","","","","0|8","","","",56,56,41,0,1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","1.000000","1.000000","","","",48,192,192,0,0,0,0,0,0,"1.000000","1.000000","","","","","","","","","","","",""
51,1,8,3,8,0,0,0,0,1,8,8,3,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,8,3,8,0,0,0,0,1,8,8,3,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","NHCW","None",2,0,"","","","","","","","","","","0|3","","","",128,128,56,0,1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","1.000000","0.250000","","","",120,192,768,0,0,0,0,0,0,"1.000000","1.000000","","","","","","","","","","","",""
54,1,8,8,3,0,0,0,0,1,6,6,5,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,8,8,3,0,0,0,0,1,6,6,5,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","None","None",4,0,"Default","UInt8",224,288,1,28,633,"","","","0|5",1,"Single",352,556,780,56,68,1,0,0,0,0,0,0,3,3,1,1,1,1,1,1,1,"1.000000","1.000000","","","","","","","","","","","","","0.454545","0.464286","","","",186,768,720,28,224,288,0,64,0,"1.000000","1.000000","","","",0,0,0,0,288,0,64,0,0
62,1,6,6,5,0,0,0,0,1,5,6,6,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,6,6,5,0,0,0,0,1,5,6,6,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","NCWH","None",6,0,"","","","","","","","","","","0|6","","","",122,122,50,0,1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","0.250000","0.250000","","","",180,720,720,0,0,0,0,0,0,"1.000000","1.000000","","","","","","","","","","","",""
65,1,5,6,6,0,0,0,0,1,5,6,6,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,5,6,6,0,0,0,0,1,5,6,6,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","NHCW","None",8,0,"","","","","","","","","","","0|6","","","",122,122,54,0,1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","0.250000","0.250000","","","",180,720,720,0,0,0,0,0,0,"1.000000","1.000000","","","","","","","","","","","",""
68,1,5,6,6,0,0,0,0,1,5,6,6,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,5,6,6,0,0,0,0,1,5,6,6,"","","Sram","NHCWB16","","NHWC","Int8","","Int8",0,"","None","","None","None",8,0,"","","","","","","","","","","0|6","","","",0,0,0,0,1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,0,0,"","","","","","","","","","","","",0,0,"","","","","","","","","","","","",0,0,"","","","","","","","","","","",""
]]>
</table>
<table name="perf">
<![CDATA[
"id","source_id","optimised_id","operator","name","staging_usage","op_cycles","npu_cycles","mac_count","shram_ac","Sram_ac","OffChipFlash_ac"
48,4,24,"Transpose","#50",384,56,56,0,0,48,0
51,4,24,"Transpose","tosa_transpose_default",384,128,128,0,0,120,0
54,7,23,"Conv2D","tosa_rescale_default",672,780,780,4860,0,214,64
62,13,22,"Transpose","#64",384,180,122,0,0,180,0
65,13,22,"Transpose","tosa_table_default",384,180,122,0,0,180,0
68,14,21,"LUT","tosa_table_default",0,0,0,0,0,0,0
]]>
</table>
<table name="perf_debug_main">
<![CDATA[
"id","mac_cycles","ao_cycles","cmd_cycles","traversal","ifm_block_n","ifm_block_h","ifm_block_w","ifm_block_c","ofm_block_n","ofm_block_h","ofm_block_w","ofm_block_c"
48,"",0,0,"DepthFirst",1,2,8,8,1,2,8,8
51,"",0,0,"DepthFirst",1,4,4,8,1,4,4,8
54,306,306,76,"PartKernel",1,8,8,8,1,6,6,8
62,"",0,0,"DepthFirst",1,4,4,8,1,4,4,8
65,"",0,0,"DepthFirst",1,4,4,8,1,4,4,8
]]>
</table>
<table name="perf_debug_conn">
<![CDATA[
"id","input_op_id","input_index"
48,"-1",0
51,48,0
54,51,0
62,54,0
65,62,0
"-2",65,0
68,65,0
"-2",68,0
]]>
</table>
<table name="tensors">
<![CDATA[
"id","data_type","memory","usage","start_time","end_time","start_address","end_address","size","format","name"
3,"Int8","Sram","OpLocal",0,1,"0xc0","0x180","0xc0","NHWC","quantized_decomposed_quantize_per_tensor_default"
50,"Int8","Sram","OpLocal",0,3,"0x0","0xc0","0xc0","NHWC","#50"
4,"Int8","Sram","OpLocal",2,5,"0xc0","0x180","0xc0","NHWC","tosa_transpose_default"
75,"UInt8","Sram","OpBuffering",3,5,"0x180","0x2a0","0x120","Unknown","WB_single_288_op2"
8,"Int8","Sram","OpLocal",4,7,"0x0","0xc0","0xc0","NHWC","tosa_rescale_default"
64,"Int8","Sram","OpLocal",6,9,"0xc0","0x180","0xc0","NHWC","#64"
14,"Int8","Sram","OpLocal",8,11,"0x0","0xc0","0xc0","NHWC","tosa_table_default"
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
256,1,24,48
464,1,24,51
664,1,23,54
876,1,22,62
1048,1,22,65
]]>
</table>
<table name="group">
<![CDATA[
"id","group_id"
68,65
]]>
</table>
<table name="perf_debug_wd">
<![CDATA[
"id","wd_cycles"
54,""
]]>
</table>
<table name="optimised">
<![CDATA[
"id","source_id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
1,14,"Table",1,1,6,5,6
2,1,"Const",1,1,1,1,256
3,13,"Transpose",1,1,6,5,6
4,12,"Rescale",1,1,6,6,5
5,11,"Const",1,1,1,1,1
6,10,"Const",1,1,1,1,1
7,7,"Conv2D",3,3,6,6,5
8,6,"Const",1,1,1,1,1
9,5,"Const",1,1,1,1,1
10,3,"Const",1,1,1,1,5
11,2,"Const",1,1,3,3,3
12,4,"Transpose",1,1,8,8,3
13,1,"Identity",1,1,1,1,256
14,11,"Identity",1,1,1,1,1
15,10,"Identity",1,1,1,1,1
16,6,"Identity",1,1,1,1,1
17,5,"Identity",1,1,1,1,1
18,3,"Identity",1,1,1,1,5
19,2,"Identity",1,1,3,3,3
20,14,"LUT",1,1,6,5,6
21,14,"LUT",1,1,6,5,6
22,13,"Transpose",1,1,6,5,6
23,7,"Conv2D",3,3,6,6,5
24,4,"Transpose",1,1,8,8,3
]]>
</table>
<table name="source">
<![CDATA[
"id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d","ext_key"
1,"Const",1,1,1,1,256,0
2,"Const",1,1,3,3,3,1
3,"Const",1,1,1,1,5,2
4,"Transpose",1,1,8,8,3,3
5,"Const",1,1,1,1,1,4
6,"Const",1,1,1,1,1,5
7,"Conv2D",3,3,6,6,5,6
8,"Const",1,1,1,1,5,7
9,"Const",1,1,1,1,5,8
10,"Const",1,1,1,1,1,9
11,"Const",1,1,1,1,1,10
12,"Rescale",1,1,6,6,5,11
13,"Transpose",1,1,6,5,6,12
14,"Table",1,1,6,5,6,13
]]>
</table>
</debug>
