<?xml version="1.0" encoding="UTF-8"?>
<!-- A template for the type call in rig_test.go. -->
{{define "parties"}}
      From: <sip:caller@[local_ip]>;tag=caller
      Call-ID: [call_id]
      Max-Forwards: 70
{{- end}}
<scenario name="caller">
  <send retrans="500"><![CDATA[
      INVITE sip:[service]@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=z9hG4bK-[pid]-[call_number]
      {{- template "parties"}}
      To: <sip:[service]@[remote_ip]>{{with .ToTag}};tag={{.}}
      Route: <sip:[remote_ip]:[remote_port];lr>{{end}}
      CSeq: 1 INVITE
      Contact: <sip:caller@[local_ip]:{{or .BehindNAT "[local_port]"}}>
      Content-Length: 0
  ]]></send>
  {{if .GivesUp}}
  <recv response="100"/>
  <pause milliseconds="500"/>
  {{else}}
  <recv response="100" optional="true"/>
  {{end}}

  {{if or .Cancels .GivesUp}}
  {{if .Cancels}}<recv response="180"/>{{end}}
  <send retrans="500"><![CDATA[
      CANCEL sip:[service]@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=z9hG4bK-[pid]-[call_number]
      {{- template "parties"}}
      To: <sip:[service]@[remote_ip]>
      CSeq: 1 CANCEL
      Content-Length: 0
  ]]></send>
  <!-- The 487 may overtake it. -->
  <recv response="200" optional="true"/>
  {{else if .Pracks}}
  <recv response="180" rrs="true"/>
  <send retrans="500"><![CDATA[
      PRACK [next_url] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      {{- template "parties"}}
      [last_To:]
      [routes]
      CSeq: 2 PRACK
      Content-Length: 0
  ]]></send>
  <recv response="200"/>
  {{else}}
  <recv response="180" optional="true"/>
  {{end}}

  {{if .Fails}}
  <recv response="{{slice .Fails 0 3}}"/>
  <send><![CDATA[
      ACK sip:[service]@[remote_ip]:[remote_port] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=z9hG4bK-[pid]-[call_number]
      {{- template "parties"}}
      [last_To:]
      CSeq: 1 ACK
      Content-Length: 0
  ]]></send>
  {{else}}
  <recv response="200" rrs="true"/>
  {{if not .NeverAcks}}
  <pause milliseconds="{{.AckAfter.Milliseconds}}"/>
  <send><![CDATA[
      ACK [next_url] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      {{- template "parties"}}
      To: <sip:[service]@[remote_ip]>[peer_tag_param]
      [routes]
      CSeq: 1 ACK
      Content-Length: 0
  ]]></send>
  {{end}}

  {{range .Refused}}
  <send retrans="500"><![CDATA[
      {{.Method}} [next_url] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      {{- template "parties"}}
      To: <sip:[service]@[remote_ip]>[peer_tag_param]
      [routes]
      CSeq: {{.CSeq}} {{.Method}}
      Content-Length: 0
  ]]></send>
  <recv response="{{.Status}}"/>
  {{end}}

  {{if .CallerTalks}}
  <pause milliseconds="{{.CallerTalks.Milliseconds}}"/>
  <send retrans="500"><![CDATA[
      BYE [next_url] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      {{- template "parties"}}
      To: <sip:[service]@[remote_ip]>[peer_tag_param]
      [routes]
      CSeq: 9 BYE
      Content-Length: 0
  ]]></send>
  <recv response="200"/>
  {{else}}
  <recv request="BYE"/>
  <send><![CDATA[
      SIP/2.0 200 OK
      [last_Via:]
      [last_From:]
      [last_To:]
      [last_Call-ID:]
      [last_CSeq:]
      Content-Length: 0
  ]]></send>
  {{end}}
  {{end}}
</scenario>
